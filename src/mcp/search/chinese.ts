/**
 * Many servers describe their tools in Chinese while the model asks in English, or the other way round. Each entry is
 * the English for the common words that follow it.
 */
const GLOSSARY = `
get 获取 获得 得到 取得; query 查询; search 搜索 检索 搜寻; find 查找 寻找 找到; view 查看 浏览 显示 展示; read 读取 阅读
list 列出 列表 清单; create 创建 新建 建立 制作; generate 生成; add 添加 新增 增加; insert 插入; delete 删除; remove 移除
update 更新; edit 修改 编辑; replace 替换; set 设置 设定; save 保存 存储; write 写入 撰写 编写 写作; send 发送; publish 发布
open 打开; close 关闭; start 启动 开始; stop 停止; cancel 取消; run 运行; execute 执行; download 下载; upload 上传
import 导入; export 导出; convert 转换 转为 转成; copy 复制; move 移动; rename 重命名; merge 合并; split 拆分 分割
calculate 计算; analyze 分析; parse 解析; extract 提取 抽取; scrape 抓取 爬取; translate 翻译; summary 总结 摘要 概览
recommend 推荐; plan 规划 计划; compare 比较 对比; check 检查 检测; verify 验证 校验; test 测试; deploy 部署; install 安装
connect 连接; disconnect 断开; login 登录; click 点击; input 输入; select 选择; filter 筛选 过滤; sort 排序; draw 绘制 绘图
recognize 识别; monitor 监控; subscribe 订阅; reply 回复; share 分享; play 播放; book 预订 预约; buy 购买; clear 清除 清空
compress 压缩; backup 备份; restore 恢复; sync 同步; debug 调试; manage 管理; random 随机; batch 批量; all 所有 全部
file 文件; folder 文件夹; directory 目录; path 路径; document 文档; text 文本 文字; content 内容; title 标题; name 名称 名字 姓名
image 图片 图像; photo 照片; screenshot 截图 截屏; video 视频; audio 音频; voice 语音; music 音乐; song 歌曲; movie 电影
subtitle 字幕; chart 图表; pie chart 饼图; bar chart 柱状图 条形图; line chart 折线图; flow diagram 流程图; mind map 思维导图
table 表格 数据表; schema 表结构; structure 结构; database 数据库; data 数据; field 字段; record 记录; index 索引; cache 缓存
web page 网页; page 页面; website 网站; link 链接 网址; browser 浏览器; network 网络; domain 域名; server 服务器; api 接口
code 代码; repository 仓库; branch 分支; commit 提交; version 版本; changelog 更新日志; log 日志; error 错误 异常; command 命令
component 组件; example 示例 例子; template 模板; style 样式; icon 图标; color 颜色; design 设计; config 配置; property 属性
function 函数; model 模型; system 系统; device 设备; phone 手机 电话; app 应用; project 项目; task 任务; todo 待办; status 状态
user 用户; account 账号 账户; permission 权限; password 密码; message 消息; email 邮件 邮箱; notification 通知; comment 评论
group 群组 群聊; contact 联系人; meeting 会议; note 笔记; report 报告 报表; slide 幻灯片 演示文稿; tag 标签; category 分类 类别
information 信息; detail 详情 详细; result 结果; keyword 关键词 关键字; statistic 统计; count 数量; history 历史; latest 最新 最近
current 当前 实时; time 时间 时刻; date 日期; today 今天 今日; tomorrow 明天; week 一周 每周 星期; timezone 时区; calendar 日历 日程
lunar calendar 农历 阴历; solar calendar 公历 阳历; almanac 黄历; holiday 节假日 假期; birth 出生 生日; fortune 运势 命理; horoscope 星座
weather 天气 气象; forecast 预报 预测; temperature 温度 气温; air 空气; alert 预警 告警; map 地图; address 地址; location 位置 定位
place 地点; coordinate 坐标 经纬度; latitude 纬度; longitude 经度; geocode 地理编码; city 城市; region 地区 区域; country 国家
route 路线 路径规划; navigation 导航; distance 距离; nearby 附近 周边; drive 驾车 开车; walk 步行; cycling 骑行; bicycle 自行车
bus 公交; subway 地铁; transit 公共交通 换乘; traffic 交通 路况; congestion 拥堵; road 道路; train 火车 列车 高铁 车次; station 车站
ticket 车票 余票 门票 火车票; transfer 中转; flight 航班 机票; airport 机场; hotel 酒店; travel 旅行 旅游 出行; attraction 景点
departure 出发; arrival 到达; destination 目的地 终点; restaurant 餐厅; recipe 菜谱 食谱 做法; dish 菜品 菜肴; ingredient 食材
food 美食 食物; meal 膳食 用餐; menu 菜单; eat 吃什么; breakfast 早餐; lunch 午餐; dinner 晚餐; allergy 过敏; cook 烹饪 做饭
news 新闻 资讯 快讯; trending 热门 热搜 热榜 热点; ranking 排行 榜单 排名; topic 话题 主题; article 文章; paper 论文 文献; author 作者
book 图书 书籍 读书; novel 小说; question 问题 题目; answer 答案 回答; knowledge 知识; course 课程; game 游戏; sport 体育
technology 科技 技术; entertainment 娱乐; community 社区 论坛; stock 股票 个股 股市; fund 基金; bond 债券; futures 期货; quote 行情
price 价格 股价; market 市场; finance 金融 财务 财经; trade 交易; exchange rate 汇率; currency 货币; company 公司 企业; industry 行业
profit 利润 盈利; revenue 收入 营收; dividend 分红; economy 经济; indicator 指标; trend 趋势 走势; product 商品 产品; order 订单
payment 支付 付款; refund 退款; shopping 购物; discount 优惠 折扣; delivery 快递 物流; job 招聘 职位; resume 简历; law 法律 法规
health 健康; medical 医疗 医学; language 语言; chinese 中文 中国; english 英文 英语; memory 记忆 内存; security 安全
wechat 微信; weibo 微博; zhihu 知乎; douyin tiktok 抖音; bilibili 哔哩哔哩; douban 豆瓣; baidu 百度; amap 高德; taobao 淘宝
xiaohongshu rednote 小红书; feishu lark 飞书; dingtalk 钉钉; tencent 腾讯; netease 网易; alipay 支付宝; toutiao 头条
`;

const ENGLISH = new Map<string, string>();
for (const entry of GLOSSARY.trim().split(/\s*[\n;]\s*/)) {
  const [, english = "", chinese = ""] = /^([a-z ]+) (.*)$/.exec(entry) ?? [];
  for (const word of chinese.split(" ")) ENGLISH.set(word, english);
}
let known: RegExp | undefined;

/** The English for the words of a text that the glossary has. Where two overlap, the longer one counts. */
export function glossed(text: string): string[] {
  if (!/[\u4e00-\u9fff]/.test(text)) return [];
  known ??= new RegExp([...ENGLISH.keys()].sort((a, b) => b.length - a.length).join("|"), "g");
  return (text.match(known) ?? []).flatMap((word) => ENGLISH.get(word)!.split(" "));
}
